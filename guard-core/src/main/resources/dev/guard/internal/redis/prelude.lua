-- Stands before every script. One execution serves a batch of calls (see batch.lua), and a
-- script's own top-level locals live as long as the batch.
--
-- now, now_micros   Redis's clock, the same for the whole batch
-- run(keys, args)   the script defines it: answers one call with a flat list of integers and strings,
--                   and neither changes nor keeps the two tables
-- finish()          the script may define it: runs after the last call, to write what the calls gathered
-- runs_when_full(args)   the script may define it: true if this call must work on a Redis at maxmemory.
--                   Such a call may add only a little to what Redis holds. Other calls fail there.
-- server_id()       only server.lua defines it
-- digits(number)    an integer as text; tostring and .. round beyond 14 digits
-- set_until(key, value, expiry)   writes a string that expires at a time in ms
-- add_until(key, value, expiry)   the same if the key does not exist; false if it does

local time = redis.call('TIME')
local now_micros = time[1] * 1000000 + time[2]
local now = math.floor(now_micros / 1000)
local run, finish, runs_when_full, server_id

local function digits(number)
  return string.format('%d', number)
end

-- SET has had PXAT since 6.2, but a script can see the version only since 7.0.
local HAS_PXAT = redis.REDIS_VERSION_NUM ~= nil

local function set_until(key, value, expiry)
  if HAS_PXAT then
    redis.call('SET', key, value, 'PXAT', digits(expiry))
  else
    redis.call('SET', key, value)
    redis.call('PEXPIREAT', key, digits(expiry))
  end
end

local function add_until(key, value, expiry)
  if HAS_PXAT then
    return redis.call('SET', key, value, 'NX', 'PXAT', digits(expiry))
  end
  return redis.call('SET', key, value, 'NX') and redis.call('PEXPIREAT', key, digits(expiry))
end
