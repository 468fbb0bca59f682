-- Applies one entry of a node's journal again (see Change.java). An entry names absolute times and stamps,
-- so it may run any number of times, and in any order with the entries of other nodes.
--
-- keys   the user's record
-- args   the entry's kind; the marks of the node's secrets, or *; the entry's stamp; the kind's own arguments
-- Reply  empty

-- Each of these returns whether it has changed the record.
local replays = {}

function replays.close(record, _, id, status)
  return #operations.close(record, nil, id, status) > 1
end

-- device: empty for every device. spared: a session's id, or empty.
function replays.older(record, stamp, status, device, spared)
  return #end_sessions(record, status, function(session)
    return session.stamp < stamp and session.id ~= spared and (device == '' or is_on(session, string.lower(device)))
  end) > 1
end

function replays.ban(record, stamp, call, banned_until)
  if stamp <= stamp_of(record, BAN) then
    return false
  end
  set_ban(record, stamp, call, tonumber(banned_until))
  if now < record.banned_until then
    operations.kick(record) -- a login may have slipped in while the ban was lost
  end
  return true
end

-- Changes the sessions that were there at the time, unless the subject has been changed since.
local function set_again(record, subject, stamp, call, change)
  if stamp <= stamp_of(record, subject) or #record.sessions == 0 then
    return false
  end
  note_stamp(record, subject, stamp, call)
  for _, session in ipairs(record.sessions) do
    if session.stamp < stamp then
      change(session)
    end
  end
  return true
end

function replays.roles(record, stamp, call, roles)
  return set_again(record, ROLES, stamp, call, function(session) session.roles = roles end)
end

function replays.data(record, stamp, call, start, entry)
  -- The size is not checked. The value fitted once, and the removal that made room for it may be replayed later.
  return set_again(record, subject_of_data(start), stamp, call, function(session)
    session.data = with_entry(session.data, start, entry)
  end)
end

function run(keys, args)
  local record, stamp = view_as(read_record(keys[1]), args[2]), tonumber(args[3])
  -- The new master's clock may be behind the old one's. What happens next must still get a later stamp.
  local is_ahead = stamp > math.max(record.stamp, now * STAMPS_PER_MILLI)
  if replays[args[1]](record, stamp, unpack(args, 4)) or is_ahead then
    record.stamp = math.max(record.stamp, stamp)
    write_record(keys[1], record)
  end
  return {}
end

function runs_when_full()
  return true
end
