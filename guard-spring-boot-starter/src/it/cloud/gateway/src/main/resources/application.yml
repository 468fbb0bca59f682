spring:
  application.name: gateway
  cloud.gateway.server.webflux:
    routes:
      - { id: orders, uri: "lb://orders", predicates: ["Path=/api/orders/**"], filters: [StripPrefix=2] }
      - { id: tickets, uri: "lb://tickets", predicates: ["Path=/api/tickets/**"], filters: [StripPrefix=2] }
    globalcors.cors-configurations:
      "[/**]": { allowed-origins: "https://shop.example", allowed-methods: "*", allowed-headers: "*" }
  cloud.discovery.client.simple.instances: # or Nacos, Eureka or Consul
    orders: [{ uri: "http://127.0.0.1:${ORDERS_PORT:8081}" }]
    tickets: [{ uri: "http://127.0.0.1:${TICKETS_PORT:8082}" }]
guard:
  auth:
    secret: ${GUARD_SECRET}
    public-paths: [/api/orders/login, /api/tickets/trains/**]
  rate-limit.limits:
    edge-login: { paths: [/api/orders/login], key: "#{ip}", capacity: 100, rate: 100, period: 1m }
