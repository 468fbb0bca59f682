-- Ends a member's cooldown, and keeps the rest of the record that gate.lua describes.
--
-- keys   member
-- args   the epoch of the permit that started the cooldown
-- Reply  empty

function run(keys, args)
  local epoch, rest = string.match(redis.call('GET', keys[1]) or '', '^(%S+) %S+ (.*)$')
  local life = redis.call('PTTL', keys[1])
  if epoch == args[1] and life > 0 then
    redis.call('SET', keys[1], epoch .. ' 0 ' .. rest, 'PX', digits(life))
  end
  return {}
end
