-- Stands after every script, and calls its run() for each call of a batch.
--
-- KEYS   a probe key that never exists, then each call's keys
-- ARGV   the time after which nothing may run, in ms; two bytes a call, its key count and its
--        argument count, or zeros if it repeats the call before; then each call's arguments
-- Reply  now, then for each call its list's length and values, or a string if it failed; now alone
--        if it is too late. It is flat because Redis allocates a buffer for each nested list.
--        With server.lua, the server's id comes last.

-- This SET writes nothing, but a replica rejects it, and so does a Redis at maxmemory. A replica rejects
-- the DEL too, which ends the batch before any session is checked against stale data. A full Redis accepts
-- the DEL, and after one write it lets a script go on writing, so the loop below decides what may run.
local rejection = redis.pcall('SET', KEYS[1], '', 'XX')
local full = type(rejection) == 'table' and rejection.err
if full then
  redis.call('DEL', KEYS[1])
end

local replies = { now }
if now > tonumber(ARGV[1]) then
  return replies
end

-- Globals are slow to reach, and new tables slow to collect: calls of one shape share their two.
local KEYS, ARGV, byte, pcall = KEYS, ARGV, string.byte, pcall
local shape, keys, args = ARGV[2], {}, {}
local next_key, next_arg, length = 2, 3, 1
for call = 1, #shape / 2 do
  local key_count, arg_count = byte(shape, 2 * call - 1, 2 * call)
  if key_count > 0 then
    if key_count < #keys or arg_count < #args then
      keys, args = {}, {}
    end
    for i = 1, key_count do
      keys[i], next_key = KEYS[next_key], next_key + 1
    end
    for i = 1, arg_count do
      args[i], next_arg = ARGV[next_arg], next_arg + 1
    end
  end

  local ok, reply = false, full
  if not full or runs_when_full and runs_when_full(args) then
    ok, reply = pcall(run, keys, args)
  end
  length = length + 1
  if ok and reply then
    local count = #reply
    replies[length] = count
    for i = 1, count do
      replies[length + i] = reply[i]
    end
    length = length + count
  else
    replies[length] = tostring(type(reply) == 'table' and reply.err or reply)
  end
end

if finish then
  finish()
end
if server_id then
  replies[length + 1] = server_id()
end
return replies
