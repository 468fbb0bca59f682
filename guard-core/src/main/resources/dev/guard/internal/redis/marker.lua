-- Writes, reads or deletes the marker with which Probes.java tells one server from a proxy.
--
-- keys   the marker
-- args   'write', 'read' or 'delete'
-- Reply  1 if the marker was on this server, or else 0

local LIFE_MILLIS = 60000

function run(keys, args)
  local found = redis.call('GET', keys[1]) and 1 or 0
  if args[1] == 'write' then
    set_until(keys[1], '', now + LIFE_MILLIS)
  elseif args[1] == 'delete' then
    redis.call('DEL', keys[1])
  end
  return { found }
end

function runs_when_full()
  return true
end
