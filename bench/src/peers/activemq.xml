<beans xmlns="http://www.springframework.org/schema/beans"
       xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
       xsi:schemaLocation="http://www.springframework.org/schema/beans http://www.springframework.org/schema/beans/spring-beans-2.0.xsd
                           http://activemq.apache.org/schema/core http://activemq.apache.org/schema/core/activemq-core.xsd">
  <broker xmlns="http://activemq.apache.org/schema/core" useJmx="false" advisorySupport="false" dataDirectory="data">
    <persistenceAdapter><kahaDB directory="data"/></persistenceAdapter>
    <transportConnectors><transportConnector uri="stomp://127.0.0.1:PORT?transport.tcpNoDelay=true"/></transportConnectors>
  </broker>
</beans>
