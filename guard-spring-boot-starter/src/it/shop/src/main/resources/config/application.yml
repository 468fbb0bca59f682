# What the README leaves out. Boot merges this with ../application.yml.
spring.application.name: shop
spring.h2.console.enabled: true
shop.busy: One cart an hour
guard:
  zone: Asia/Shanghai
  auth:
    public-paths: [/v3/api-docs, /search]
    relay-to: [127.0.0.1]
    accounts.staff.paths: [/druid/**, /bridged/druid/**]
    rules:
      - { paths: [/h2-console/**, /bridged/h2-console/**], account: staff, roles: [admin] }
      - { paths: [/druid/reset-all.json], services: [] }
  rate-limit:
    headers: both
    limits:
      search: { paths: [/search], key: "#{ip}", capacity: 1, rate: 1, period: 1h }
  actuator:
    write-role: admin
management:
  endpoints.web.exposure.include: health,metrics,guard
  endpoint.health.show-details: always
