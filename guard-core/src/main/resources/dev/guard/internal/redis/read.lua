-- Reads the strings of a whole batch with one command. ValueReader.java says why this is a script.
--
-- keys   the strings
-- Reply  each one's value; empty if it does not exist

function run(keys)
  local values = redis.call('MGET', unpack(keys))
  for i = 1, #keys do
    values[i] = values[i] or ''
  end
  return values
end

function runs_when_full()
  return true
end
