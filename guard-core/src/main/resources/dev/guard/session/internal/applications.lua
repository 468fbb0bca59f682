-- Says whether an application that has no realm is a stranger to those that are recorded. It is safe to run twice.
--
-- keys   the list: a line "<name> <marks>" for each application, the latest to start first
-- args   look, or add to record it too if it is no stranger; this application's name; the marks of its secrets
-- Reply  empty; or the name of a recorded application, if none of them has this name or one of these marks
local LIFE_MILLIS, MAX_NAMES = 30 * 86400000, 256

function run(keys, args)
  local name, marks = args[2], args[3]
  local lines, stranger, related = { name .. ' ' .. marks }, nil, false
  for other, theirs in string.gmatch(redis.call('GET', keys[1]) or '', '(%S+) (%S+)') do
    if other == name then
      related = true
    else
      stranger = stranger or other
      lines[#lines + 1] = other .. ' ' .. theirs
      for mark in string.gmatch(theirs, '@...') do
        related = related or string.find(marks, mark, 1, true)
      end
    end
  end
  if stranger and not related then
    return { stranger }
  elseif args[1] == 'add' then
    set_until(keys[1], table.concat(lines, '\n', 1, math.min(#lines, MAX_NAMES)), now + LIFE_MILLIS)
  end
  return {}
end
