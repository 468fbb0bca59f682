-- Takes, renews or ends the lease of one call. MemoryLeases.java must agree.
--
-- keys   the lease
-- args   'hold' or 'end'; the owner; for how many ms from now the key stays taken, where 0 frees it
-- Reply  1, or 0 with nothing done if another owner has the key

-- A stored lease is the time in ms at which it lapses, and then its owner.
local TIME_FORM, TIME_LENGTH = '>I7', 7

function run(keys, args)
  local owner, millis = args[2], tonumber(args[3])
  local stored = redis.call('GET', keys[1])
  if stored and #stored > TIME_LENGTH and string.sub(stored, TIME_LENGTH + 1) ~= owner
      and struct.unpack(TIME_FORM, stored) > now then
    return { 0 }
  end
  if millis == 0 then
    redis.call('DEL', keys[1])
  else
    set_until(keys[1], struct.pack(TIME_FORM, now + millis) .. owner, now + millis)
  end
  return { 1 }
end

-- A call that began before Redis filled up must still be able to end.
function runs_when_full(args)
  return args[1] == 'end'
end
