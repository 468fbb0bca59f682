# With no profile: one node, the memory store and H2. Everything is gone at the next start.
guard:
  store: memory
  auth:
    secret: ${GUARD_SECRET:${random.value}${random.value}}
    public-paths: [/, /index.html, /assets/**]
  rate-limit:
    limits:
      browse: { paths: [/api/trains], key: "#{ip}", capacity: 200, rate: 50 }

sample:
  zone: Asia/Shanghai
  days-on-sale: 3
  token-ratio: 0.5
  tickets-per-member: 1
  pay-within: 2m
  admit-per-second: 20
  trains:
    - { train-code: G1, seats: 100, stations: [Beijing, Shanghai] }
    - { train-code: G79, seats: 40, stations: [Beijing, Zhengzhou, Wuhan, Changsha, Guangzhou] }
    - { train-code: K5, seats: 2, stations: [Shanghai, Suzhou, Wuxi, Nanjing] }
    - { train-code: Z9, seats: 1, stations: [Beijing, Hangzhou], waiting-room: true }

# An open page always has a request waiting for the end of its session, and a graceful shutdown would wait for it.
server.shutdown: immediate

spring:
  application.name: guard-sample
  profiles.group:
    mysql: redis
    mariadb: mysql
    postgresql: redis
  datasource:
    url: jdbc:h2:mem:tickets;DB_CLOSE_DELAY=-1;DB_CLOSE_ON_EXIT=FALSE;LOCK_TIMEOUT=10000
    hikari:
      # Whoever gets a departure's lock must see the tickets of those who had it before. MySQL's default would hide them.
      transaction-isolation: TRANSACTION_READ_COMMITTED
      # When the database is away, a buyer hears so after this long. The default is 30 s.
      connection-timeout: 3000
      validation-timeout: 1000
      # The first connection also loads the driver, which can take longer than that on a busy machine.
      initialization-fail-timeout: 15000
  sql.init.mode: always
  data.redis.repositories.enabled: false
  messages.fallback-to-system-locale: false
  http.client.read-timeout: 20s

---
spring.config.activate.on-profile: redis
guard:
  store: redis
  # Every node needs the same secret, so there is no random one here.
  auth.secret: ${GUARD_SECRET}
  jdbc.initialize-schema: always

---
spring.config.activate.on-profile: mysql
spring.datasource.url: jdbc:mariadb://127.0.0.1:3306/tickets?user=tickets&password=tickets
# In milliseconds. It ends the wait for a database that falls silent in the middle of a statement.
spring.datasource.hikari.data-source-properties.socketTimeout: 8000
# The driver would warn of each train and departure that a restart finds in place.
logging.level.org.mariadb.jdbc.message.server: error

---
spring.config.activate.on-profile: postgresql
spring.datasource.url: jdbc:postgresql://127.0.0.1:5432/tickets?user=tickets&password=tickets
# This driver counts in seconds.
spring.datasource.hikari.data-source-properties.socketTimeout: 8

---
# For load tests only: cheap passwords, any number of users from one address, and a train with 1,000 tokens.
# It has seats to spare, so nothing but the gate stops the 1,001st order.
spring.config.activate.on-profile: load
guard.rate-limit.limits:
  register: { capacity: 1000000, rate: 1000000 }
  login-address: { capacity: 1000000, rate: 1000000 }
sample:
  bcrypt-cost: 4
  token-ratio: 0.25
  trains:
    - { train-code: G1000, seats: 2000, stations: [Beijing, Shanghai] }
