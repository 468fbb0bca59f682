# What the test adds to each gateway of either kind.
guard:
  rate-limit.limits:
    once: { paths: [/api/tickets/probe/once], key: "#{user?.id ?: ip}", capacity: 1, rate: 1, period: 1d }
  auth.rules:
    - { paths: [/api/tickets/admin/**, /api/tickets/trains/secret], roles: [ops] }
