-- Remembers what a caller's own permit id was used for.
--
-- keys   the id's receipt
-- args   'get'; or 'add' (unless there is one) or 'put', the receipt, and its life in ms
-- Reply  the receipt that stands; empty if there is none

function run(keys, args)
  local mode, receipt, life = args[1], args[2], args[3]
  local expiry, standing = string.match(redis.call('GET', keys[1]) or '', '^(%d+) (.*)$')
  if standing and now < tonumber(expiry) and mode ~= 'put' then
    return { standing }
  elseif mode == 'get' then
    return {}
  end
  set_until(keys[1], digits(now + life) .. ' ' .. receipt, now + life)
  return { receipt }
end
