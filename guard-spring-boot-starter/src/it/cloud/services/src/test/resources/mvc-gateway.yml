spring:
  application.name: mvc-gateway
  cloud.gateway.server.webmvc:
    routes:
      - { id: tickets, uri: "http://127.0.0.1:${TICKETS_PORT}", predicates: ["Path=/api/tickets/**"], filters: [StripPrefix=2] }
guard:
  auth:
    secret: ${GUARD_SECRET}
    public-paths: [/api/tickets/trains/**]
    relay-to: ["127.0.0.1:${TICKETS_PORT}"]
