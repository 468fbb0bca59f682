-- Takes from, reads, refunds or resets the buckets of one call.
--
-- keys   the buckets, each once; a refund adds a last key, never used before, that marks it as done
-- args   for each bucket, "<action> <cost> <capacity> <rate> <period in microseconds>", where action is
--          t  take the cost, if every t bucket of the call has it
--          s  (shadow) take it if this bucket has it and the t buckets do
--          p  peek
--          g  give it back
--        or "x" and a number, to reset a bucket. That many keys are deleted. Any further keys are those that realms share.
--        They are deleted too, unless the last one exists: they are then the default realm's own (see failures.lua).
-- Reply  for t, s and p, three numbers a bucket: 1 if the cost was taken, tokens used, fraction

local parsed = {}
local buckets = {}

local function parse(text)
  local action, cost, limit, capacity, rate, period = string.match(text, '^(.) (%d+) ((%d+) (%d+) (%d+))$')
  local charge = {
    action = action,
    cost = cost + 0,
    limit = limit,
    capacity = capacity + 0,
    rate = rate + 0.0, -- a float even in Dragonfly's Lua, where a product of integers would wrap
    period = period + 0.0,
  }
  parsed[text] = charge
  return charge
end

-- A batch reads and writes each bucket once, unless its calls disagree about the limit.
local function bucket_at(key, charge)
  local bucket = buckets[key]
  if bucket then
    if bucket.charge.limit == charge.limit then
      return bucket
    elseif bucket.changed then
      save_bucket(key, bucket)
    end
  end
  bucket = load_bucket(key, charge)
  buckets[key] = bucket
  return bucket
end

-- Returns a bucket's three numbers of the reply.
local function take(key, charge, admitted)
  local bucket = bucket_at(key, charge)
  local used = bucket.used + charge.cost
  if admitted and used <= charge.capacity and charge.action ~= 'p' then
    bucket.used, bucket.changed = used, true
    return 1, used, bucket.fraction
  end
  return 0, bucket.used, bucket.fraction
end

local function take_all(keys, args)
  local admitted = true
  for i = 1, #args do
    local charge = parsed[args[i]] or parse(args[i])
    if charge.action == 't' and bucket_at(keys[i], charge).used + charge.cost > charge.capacity then
      admitted = false
    end
  end

  local reply = {}
  for i = 1, #args do
    reply[3 * i - 2], reply[3 * i - 1], reply[3 * i] = take(keys[i], parsed[args[i]], admitted)
  end
  return reply
end

-- A replayed take only makes the limit stricter, but a replayed refund would create tokens. So a refund
-- writes a mark, and does nothing if the mark exists. The mark outlives the batch's deadline, after which
-- no replay runs.
local function give_back(keys, args)
  if add_until(keys[#keys], '', ARGV[1] + 1000) then
    for i = 1, #args do
      local charge = parsed[args[i]] or parse(args[i])
      local bucket = bucket_at(keys[i], charge)
      bucket.used, bucket.changed = bucket.used - charge.cost, true
      if bucket.used <= 0 then
        bucket.used, bucket.fraction = 0, 0
      end
    end
  end
  return {}
end

function run(keys, args)
  local first = args[1]
  if first == 'x' then
    for i = 1, redis.call('GET', keys[#keys]) and tonumber(args[2]) or #keys do
      buckets[keys[i]] = nil
      redis.call('DEL', keys[i])
    end
    return {}
  elseif #keys == 1 then
    local taken, used, fraction = take(keys[1], parsed[first] or parse(first), true)
    return { taken, used, fraction }
  elseif #keys > #args then
    return give_back(keys, args)
  end
  return take_all(keys, args)
end

function finish()
  for key, bucket in pairs(buckets) do
    if bucket.changed then
      save_bucket(key, bucket)
    end
  end
end
