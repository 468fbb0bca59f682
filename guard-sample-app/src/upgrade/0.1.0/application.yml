guard:
  auth:
    secret: a-secret-for-tests-of-at-least-32-bytes
    mode: annotated
    issuer: shop
    audience: buyers
    max-sessions: 2
    idle-timeout: 1h
    refresh: { enabled: true, grace: 10m }
  # A busy build machine must not pass for a dead Redis.
  redis.timeout: 20s
  rate-limit:
    on-store-failure: deny
    headers: both
    limits:
      search: { paths: [/limits/path/**], key: "#{header['X-Caller']}", capacity: 3, rate: 1, period: 1d }
      overridden: { capacity: 3, rate: 1, period: 1d }
  gate: { cooldown: 0s, hold-ttl: 10m }
