-- Works on one shard of the index (see index.lua), apart from any user's record. It is safe to run twice.
--
-- keys   the shard
-- args   add, and the session's id, its lifetime and its user's id; or
--        remove, and an entry; or
--        read, a score and a count
-- Reply  to read: each entry and its score, for all entries with that score and up to <count> after them

function run(keys, args)
  local shard, operation = keys[1], args[1]
  if operation == 'add' then
    add_entry(shard, args[2], args[3], args[4])
    sweep(shard)
  elseif operation == 'remove' then
    redis.call('ZREM', shard, args[2])
  else
    local count = redis.call('ZCOUNT', shard, args[2], args[2]) + args[3]
    return redis.call('ZRANGEBYSCORE', shard, args[2], '+inf', 'WITHSCORES', 'LIMIT', '0', digits(count))
  end
  return {}
end

function runs_when_full(args)
  return args[1] ~= 'add'
end
