-- Counts its own runs.
--
-- keys   the counter
-- Reply  the new count

function run(keys)
  return { redis.call('INCR', keys[1]) }
end
