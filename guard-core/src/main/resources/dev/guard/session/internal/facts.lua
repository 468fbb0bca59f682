-- What a node needs for its journal (see Change.java). It is read from the record as it is after the change, so
-- a call that arrives twice still learns it. Each function takes the operation's arguments, and gives up to three:
--
--   1. a stamp such that all the older sessions that the operation could reach have ended
--   2. the stamp that this call gave its subject, or 0 if another call has set that subject since
--   3. the end of the ban

local facts = {}

-- lower_device: false for every device
local function oldest_stamp(record, lower_device, spared)
  local oldest, sessions = record.stamp + 1, record.sessions
  for index = 1, #sessions do
    local session = sessions[index]
    if session.stamp < oldest and session.id ~= spared and (not lower_device or is_on(session, lower_device)) then
      oldest = session.stamp
    end
  end
  return oldest
end

local function own_stamp(record, subject, call)
  local stamp, setter = stamp_of(record, subject)
  return setter == string.sub(call, 1, SHORT_ID) and stamp or 0
end

function facts.login(record, _, _, policy, device)
  return oldest_stamp(record, string.find(policy, 'device', 1, true) and string.lower(device))
end

function facts.kick(record, _, spared)
  return oldest_stamp(record, false, spared)
end

function facts.ban(record, call)
  return oldest_stamp(record, false), own_stamp(record, BAN, call), record.banned_until
end

facts.unban = facts.ban

function facts.roles(record, call)
  return 0, own_stamp(record, ROLES, call)
end

function facts.data(record, call, start)
  return 0, own_stamp(record, subject_of_data(start), call)
end

-- A login has no use for the third value. There it is existed_at: see vouchesFor in Recovery.java.
local function with_facts(reply, record, existed_at, operation, ...)
  local older, stamp, time
  if facts[operation] then
    older, stamp, time = facts[operation](record, ...)
  end
  local length = #reply
  reply[length + 1], reply[length + 2], reply[length + 3] = older or 0, stamp or 0, time or existed_at
  return reply
end
