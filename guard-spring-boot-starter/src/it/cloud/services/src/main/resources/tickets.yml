server.port: ${TICKETS_PORT:8082}
spring.application.name: tickets
guard:
  auth.secret: ${GUARD_SECRET}
  rate-limit.trusted-proxies: [127.0.0.1] # the gateway
