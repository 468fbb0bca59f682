-- Runs one of operations.lua on a user's record, at most once.
--
-- keys   the user's record; then the user's shard of the index (index.lua), if one script can reach both
-- args   the operation; the call's random id; the minimum deadline; the user's id; the marks of the node's
--        secrets, the signing one first, or * to reach every session; the operation's own arguments
-- Reply  the operation's, and then the three values of facts.lua; or UNSURE and a deadline with which to call again
--
-- A client may send a call twice, and a repeated kick would end a login made after the first kick. So
-- each call leaves a receipt in the record, and a call that finds its own receipt changes nothing.
--
-- A call's deadline is the time after which batch.lua refuses to run it, so its receipt is needed only until
-- then. A record keeps 64 receipts. If a flood on one user pushes a receipt out early, <forgotten> keeps
-- the latest deadline that was pushed out. A call whose deadline is not later than that may be a repeat, so it
-- does not run and gets UNSURE. If its caller is still waiting, the caller sends it with a later deadline.

local UNSURE = '?'
local not_after = tonumber(ARGV[1])

-- A batch reads and writes each record once. Parsing a record with many sessions takes Redis a millisecond or more.
local records, changed = {}, {}

local function unused_deadline(record)
  local latest = record.forgotten
  for last = LINE_WIDTH, #record.receipts, LINE_WIDTH do
    latest = math.max(latest, time_ending_at(record.receipts, last))
  end
  return latest + 1
end

local function update_index(shard, args, reply)
  local operation, user, removed = args[1], args[4], 0
  if reply[1] == REUSED or (reply[1] == OK and operation ~= 'refresh') then
    for at = 2, #reply, 3 do
      removed = removed + redis.call('ZREM', shard, entry_of(reply[at], reply[at + 2], user))
    end
  end
  if operation == 'login' and reply[1] == OK then
    add_entry(shard, args[2], args[6], user)
    if removed == 0 then
      sweep(shard)
    end
  end
end

function run(keys, args)
  local key, operation, call, deadline = keys[1], args[1], args[2], math.max(not_after, tonumber(args[3]))
  local record = view_as(records[key] or read_record(key), args[5])
  records[key] = record

  local existed_at = record.sessions[1] and record.sessions[1].began or now
  local earlier = status_in(record.receipts, '=', call)
  if earlier then
    local reply = operation == 'refresh' and current_tokens(record, args[6])
      or earlier == BANNED and { BANNED, record.banned_until }
      or { earlier }
    return with_facts(reply, record, existed_at, operation, call, unpack(args, 6))
  end
  if deadline <= record.forgotten then
    return { UNSURE, unused_deadline(record) }
  end

  take_stamp(record)
  local reply = operations[operation](record, call, unpack(args, 6))
  record.receipts = line('=', call, reply[1], deadline) .. record.receipts
  record.keep_until = math.max(record.keep_until, deadline)
  changed[key] = record
  if keys[2] then
    update_index(keys[2], args, reply)
  end
  return with_facts(reply, record, existed_at, operation, call, unpack(args, 6))
end

function finish()
  for key, record in pairs(changed) do
    write_record(key, record)
  end
end

-- A full Redis takes no new session or data, but the sessions that exist can go on and can be ended.
function runs_when_full(args)
  return args[1] ~= 'login' and (args[1] ~= 'data' or args[7] == '')
end
