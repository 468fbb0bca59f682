-- Gives a live hold another deadline.
--
-- keys   snapshot, holds, member
-- args   the hold, its permit's epoch, and the time from now in ms
-- Reply  1; or 0 if the hold has expired or is gone

function run(keys, args)
  local hold, epoch, deadline = args[1], args[2], now + tonumber(args[3])
  local snapshot = read_snapshot(keys[1], keys[2])
  if snapshot.epoch ~= epoch or now >= (tonumber(redis.call('ZSCORE', keys[2], hold)) or 0) then
    return { 0 }
  end
  redis.call('ZADD', keys[2], digits(deadline), hold)
  local holds = open_holds(keys[2])
  holds.changed = true
  save_holds(holds)

  local member = read_member(keys[3], snapshot)
  for _, listed in ipairs(member.holds) do
    if listed.name == hold then
      listed.deadline = deadline
      save_member(keys[3], epoch, member)
    end
  end

  snapshot.extended_until = math.max(snapshot.extended_until, deadline)
  redis.call('HSET', keys[1], 'extended_until', digits(snapshot.extended_until))
  keep_snapshot(keys[1], snapshot)
  return { 1 }
end
