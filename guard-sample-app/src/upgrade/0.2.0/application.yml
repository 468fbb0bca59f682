spring.application.name: Shop
# Orders that never end keep their connections.
spring.datasource.hikari: { maximum-pool-size: 20, minimum-idle: 2 }
guard:
  auth.accounts.staff:
    paths: /staff/**
    token-ttl: 8h
