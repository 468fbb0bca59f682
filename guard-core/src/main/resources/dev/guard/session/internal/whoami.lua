-- Does nothing. MasterSearch.java runs it beside a key to learn which server has that key.
--
-- Reply  empty

function run()
  return {}
end

function runs_when_full()
  return true
end
