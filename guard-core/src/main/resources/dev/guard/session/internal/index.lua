-- One shard of the index of sessions, which OnlineIndex.java explains. It is a sorted set.
--
--   member   <session id><lifetime> <user id>
--   score    when the session expires. It never changes, so an entry never moves past a reader.

-- An entry outlives its session by this much, since the record may be on a master with another clock.
local INDEX_MARGIN = 300000
local MAX_SWEPT = 100

local function entry_of(id, lifetime, user)
  return id .. lifetime .. ' ' .. user
end

local function add_entry(shard, id, lifetime, user)
  redis.call('ZADD', shard, 'NX', digits(now + lifetime), entry_of(id, lifetime, user))
  if redis.call('PTTL', shard) < lifetime + INDEX_MARGIN then
    redis.call('PEXPIREAT', shard, digits(now + lifetime + 2 * INDEX_MARGIN))
  end
end

-- A login that makes a shard larger sweeps out some expired entries, so it stays small though nobody reads it.
local function sweep(shard)
  local expired = redis.call('ZCOUNT', shard, '0', digits(now - INDEX_MARGIN))
  if expired > 0 then
    redis.call('ZREMRANGEBYRANK', shard, '0', digits(math.min(expired, MAX_SWEPT) - 1))
  end
end
