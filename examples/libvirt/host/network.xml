<!-- The DHCP range leaves out the Site's endpointAddresses and serviceAddresses. -->
<network>
  <name>kubernetes</name>
  <forward mode='nat'/>
  <ip address='192.0.2.1' prefix='24'>
    <dhcp>
      <range start='192.0.2.20' end='192.0.2.199'/>
    </dhcp>
  </ip>
</network>
