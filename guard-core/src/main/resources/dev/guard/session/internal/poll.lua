-- One node's poll of one master (see Master.java). It finds out whether the master still has all that the node
-- wrote, and whether the nodes have to pause while they replay their journals.
--
-- keys   the pause: "<server> <since> <newest score in the roster then> <nodes before the loss>";
--        the roster: the nodes that have nothing to replay, by the time of their last poll;
--        the node's marker: "<serial of its last poll> <how much of its journal the master had then>"
-- args   the node's id; the server that it knows, or empty at first; the last serial that it knows to be written;
--        this poll's serial and position in the journal; 1 if it has still to replay; how many nodes it has seen;
--        the servers that must not answer (see FormerServers.java), with spaces between them
-- Reply  the server; 1 if nothing was lost; the marker's serial and position; the pause's age in ms, or -1 if there
--        is none; the nodes in the roster. Empty from a server that must not answer

-- Within these bounds, a pause lasts until each node of the surviving roster has replayed. The roster may be lost
-- too, so it also lasts until as many nodes have replayed as there were before. The lower bound gives a node
-- that nobody knows of the time for its next poll.
local MIN_PAUSE_MILLIS, MAX_PAUSE_MILLIS = 2000, 10000

-- A node that has not polled for this long has stopped, and nobody waits for it. A shorter silence may be overload.
local ALIVE_MILLIS = 30000

-- As long as a node keeps an entry. Without its marker, it replays all of them.
local LIFE_MILLIS = 6 * 3600 * 1000

local function polled_between(roster, first, last)
  return redis.call('ZCOUNT', roster, digits(first), last)
end

-- Nil unless this server is in a pause. Otherwise the score that a node must beat to count as having replayed,
-- and the pause's age.
local function awaited_score(pause, roster, server)
  local paused, since, newest, nodes = string.match(redis.call('GET', pause) or '', '(%S+) (%d+) (%d+) (%d+)')
  local age = paused == server and now - since
  if age and age >= 0 and age < MAX_PAUSE_MILLIS
    and (age < MIN_PAUSE_MILLIS
      or polled_between(roster, newest - ALIVE_MILLIS, newest) > 0
      or polled_between(roster, newest + 1, '+inf') < tonumber(nodes)) then
    return tonumber(newest), age
  end
end

local function begin_pause(pause, roster, server, nodes)
  local newest = tonumber(redis.call('ZRANGE', roster, '-1', '-1', 'WITHSCORES')[2] or 0)
  set_until(pause, string.format('%s %d %d %s', server, now, newest, nodes), now + MAX_PAUSE_MILLIS)
  return newest
end

-- The node that began the pause may be new, and know of fewer nodes than this one does.
local function raise_nodes(pause, nodes)
  local start, known = string.match(redis.call('GET', pause), '(.*) (%d+)')
  if tonumber(nodes) > tonumber(known) then
    set_until(pause, start .. ' ' .. nodes, now + MAX_PAUSE_MILLIS)
  end
end

local function sign_roster(roster, node, score)
  redis.call('ZADD', roster, digits(score), node)
  redis.call('PEXPIREAT', roster, digits(now + LIFE_MILLIS))
end

local function drop_stopped_nodes(roster)
  local stopped = polled_between(roster, 0, digits(now - ALIVE_MILLIS))
  if stopped > 0 then
    redis.call('ZREMRANGEBYRANK', roster, '0', digits(stopped - 1))
  end
end

function run(keys, args)
  local pause, roster, marker = keys[1], keys[2], keys[3]
  local node, known_server, known_serial, serial, position, is_behind, nodes, former_servers = unpack(args)
  local server = server_id()
  if string.find(former_servers, server, 1, true) then
    return {}
  end
  local found_serial, found_position = string.match(redis.call('GET', marker) or '0 0', '(%d+) (%d+)')
  local is_another_server = known_server ~= '' and known_server ~= server
  local went_back = tonumber(found_serial) < tonumber(known_serial)
  local is_whole = not is_another_server and not went_back

  local awaited, age = awaited_score(pause, roster, server)
  if awaited and not is_whole then
    raise_nodes(pause, nodes)
  elseif not awaited and (is_another_server or (went_back and tonumber(nodes) > 1)) then
    awaited, age = begin_pause(pause, roster, server, nodes), 0
  end

  if is_whole then
    set_until(marker, serial .. ' ' .. position, now + LIFE_MILLIS)
    if is_behind == '0' then
      sign_roster(roster, node, math.max(now, (awaited or 0) + 1))
    end
    if not awaited then
      drop_stopped_nodes(roster)
    end
  end
  return {
    server, is_whole and 1 or 0, found_serial, found_position, age or -1,
    polled_between(roster, now - ALIVE_MILLIS, '+inf'),
  }
end

function runs_when_full()
  return true
end
