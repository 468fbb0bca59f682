server.port: ${ORDERS_PORT:8081}
spring:
  application.name: orders
  cloud.discovery.client.simple.instances:
    tickets: [{ uri: "http://127.0.0.1:${TICKETS_PORT:8082}" }]
guard:
  auth:
    secret: ${GUARD_SECRET}
    relay-to: [tickets]
  rate-limit.trusted-proxies: [127.0.0.1] # the gateway
