# What each application must answer. .ci/consumers sources this, and supplies `expect`, `as`, `answer` and `handshake`.

log_in() { # user [route] [variable that gets the token, if not the user's name]
  expect 200 accessToken POST "${2:-/login}" "{\"username\": \"$1\", \"password\": \"$SHOP_PASSWORD\"}"
  printf -v "${3:-$1}" %s "$(answer | sed -n 's/.*"accessToken":"\([^"]*\)".*/\1/p')"
}

drive_limiter_only() {
  expect 200 'Hello, ann' GET '/hello?name=ann'
  expect 200 'Hello, ann' GET '/hello?name=ann'
  expect 429 '"code":"rate_limited"' GET '/hello?name=ann'
  expect 200 'Hello, bob' GET '/hello?name=bob'

  # A handler that names GuardException gets the refusal. The catch-all handler gets every other exception, and no refusal.
  expect 500 'caught by the catch-all' GET /broken
  expect 418 'rate_limited, says the controller' GET /own-handler
  expect 409 'rate_limited, says the advice' GET /advised
}

drive_shop() {
  local ann bob broke boss replaced how clerk dba under

  # Sessions, and the form of a refusal
  expect 401 '"code":"login_required"' GET /me
  expect 401 '^Content-Type: application/problem\+json' GET /me
  expect 401 '^WWW-Authenticate: Bearer' GET /me
  language=zh-CN expect 401 '登录' GET /me
  as not.a.token 401 '"code":"token_invalid"' GET /me
  log_in ann
  replaced=$ann
  log_in ann
  as "$replaced" 401 '"code":"session_replaced"' GET /me
  as "$ann" 200 '"id":"ann"' GET /me
  as "$ann" 200 LettuceTransport GET /transport
  log_in bob
  log_in broke
  log_in boss

  # Limits by annotation and by path
  for _ in 1 2 3 4 5; do
    expect 401 Unauthorized POST /login '{"username": "eve", "password": "guess"}'
  done
  expect 429 '^Retry-After: [0-9]+' POST /login '{"username": "eve", "password": "guess"}'
  expect 200 '^X-RateLimit-Remaining: 0' GET /search
  expect 429 '"code":"rate_limited"' GET /search

  # The gate, with one token left
  as "$boss" 204 . POST /actuator/guard/restock '{"key": "tea", "delta": -99}'
  as "$ann" 404 '"code":"gate_unknown"' POST /orders/coffee
  as "$broke" 402 . POST /orders/tea
  as "$bob" 200 '"number":1' POST /orders/tea
  as "$ann" 409 '"code":"gate_sold_out"' POST /orders/tea

  # A purchase that is rolled back to a savepoint sells nothing, although the transaction around it commits.
  as "$ann" 200 '^0 orders$' POST /nested/fails-inside
  as "$boss" 200 '"remaining":3' GET '/actuator/guard/gate?key=cake'
  as "$bob" 200 '^0 orders$' POST /nested/fails-afterwards
  as "$boss" 200 '"remaining":3' GET '/actuator/guard/gate?key=cake'
  as "$boss" 200 '^1 orders$' POST /nested/succeeds
  as "$boss" 200 '"remaining":2' GET '/actuator/guard/gate?key=cake'

  # Spring Security
  expect '40[13]' . GET /reports
  as "$replaced" 401 '"code":"session_replaced"' GET /reports
  as "$ann" 403 '"code":"forbidden"' GET /reports
  as "$boss" 200 'for boss' GET /reports

  # Other servlets and a @ServerEndpoint, without the bridge and with it
  log_in ann /staff/login clerk
  log_in boss /staff/login dba
  for under in '' /bridged; do
    expect 401 '"code":"login_required"' GET "$under/druid/datasource.json"
    as "$boss" 401 '"code":"token_invalid"' GET "$under/druid/datasource.json"
    as "$clerk" 200 'jdbc:h2:mem:reports' GET "$under/druid/datasource.json"
    # On Boot 3, Spring Security's own CORS filter refuses it first.
    origin=https://other.example expect '40[13]' 'login_required|Invalid CORS' OPTIONS "$under/druid/datasource.json"
    expect 401 '"code":"login_required"' GET "$under/h2-console/"
    as "$clerk" 403 '"code":"forbidden"' GET "$under/h2-console/"
    as "$dba" 200 'H2 Console' GET "$under/h2-console/"
    handshake 401 "$under/chat"
    token=$replaced handshake 401 "$under/chat"
    token=$ann handshake 101 "$under/chat"
  done
  as "$dba" 401 '"code":"service_required"' GET /druid/reset-all.json

  # Ordinary Spring code: statuses, results that end later, method security, @Async, a writer and Spring Security's logout
  as "$ann" 200 . GET /habits/guess/200
  as "$ann" 401 . GET /habits/guess/401
  as "$ann" 429 '"code":"rate_limited"' GET /habits/guess/200
  for how in callable mono deferred; do
    as "$ann" 402 . POST "/habits/pie/$how"
  done
  as "$ann" 200 '^sold$' POST /habits/pie/succeeds
  as "$ann" 409 '"code":"gate_sold_out"' POST /habits/pie/late
  as "$ann" 403 '"code":"forbidden"' GET /habits/audit
  as "$boss" 200 '^by boss$' GET /habits/audit
  as "$ann" 200 '^export for ann$' GET /habits/export
  as "$ann" 429 '^\{.*"code":"rate_limited"' GET /habits/export
  as "$broke" 302 . POST /habits/logout
  as "$broke" 401 '"code":"session_ended"' GET /me

  # Keys: content, placeholders, odd values, an Optional and a Date. Then a value type as JSON.
  as "$ann" 200 . POST /keys/cart '[{"sku": "tea"}]'
  as "$ann" 429 '"detail":"One cart an hour"' POST /keys/cart '[{"sku": "tea"}]'
  as "$ann" 200 . POST /keys/cart '[{"sku": "rice"}]'
  as "$ann" 400 '"code":"invalid_request"' POST /keys/name '{"name": 7}'
  as "$ann" 200 . GET '/keys/coupon?code=NONE'
  as "$ann" 429 '"code":"rate_limited"' GET /keys/coupon
  as "$ann" 404 '"reason":"no gate has the key 2031-01-31:G1"' POST /keys/trip '{"date": "2031-01-30T16:00:00Z"}'
  as "$ann" 200 '"soldOut":true' GET /keys/status
  as "$ann" 200 '"spec":\{[^}]*"perMemberLimit":1' GET /keys/status

  # A call between services
  as "$ann" 200 '^for ann$' GET /neighbour/call
  as "$ann" 401 '"code":"service_required"' GET /neighbour/answer

  # OpenAPI
  expect 200 '"security":\[\{"guard":\[\]\}\]' GET /v3/api-docs
  expect 200 '"429":\{"description":"Too Many Requests \(rate-limit\)"' GET /v3/api-docs

  # The actuator
  expect 200 '"guard":\{[^}]*"store":"redis"' GET /actuator/health
  expect 401 '"code":"login_required"' GET /actuator/guard
  as "$ann" 403 '"code":"forbidden"' GET /actuator/metrics
  as "$boss" 200 '"rules":\[\{"paths":\["/h2-console/' GET /actuator/guard
  as "$boss" 200 '"path":"/logout","method":"POST"[^]]*"feature":"login"' GET /actuator/guard
  as "$boss" 200 '"path":"/search","method":"GET"[^]]*"feature":"rate-limit"' GET /actuator/guard
  as "$boss" 200 '"remaining":0' GET '/actuator/guard/gate?key=tea'
  as "$boss" 200 '"value":1\.0' GET '/actuator/metrics/guard.decisions?tag=name:search&tag=outcome:rate_limited'
  as "$boss" 200 TOTAL_TIME GET '/actuator/metrics/guard.store.calls?tag=store:redis'
  as "$ann" 403 '"code":"forbidden"' POST /actuator/guard/restock '{"key": "tea", "delta": 5}'
  as "$boss" 204 . POST /actuator/guard/restock '{"key": "tea", "delta": 5}'
  as "$boss" 200 '"remaining":5' GET '/actuator/guard/gate?key=tea'
  as "$boss" 204 . POST /actuator/guard/kick '{"userId": "bob"}'
  as "$bob" 401 '"code":"session_revoked"' GET /me

  as "$ann" 200 . POST /logout
  as "$ann" 401 '"code":"session_ended"' GET /me
}
