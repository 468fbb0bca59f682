-- Makes a batch say which server ran it. A server has a new id after each restart.
-- The id is "-" where a script may not read INFO.

function server_id()
  local info = redis.pcall('INFO', 'server')
  return type(info) == 'string' and string.match(info, 'run_id:(%x+)') or '-'
end
