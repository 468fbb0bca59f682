-- Reads the server's settings for ServerCheck.java. Guard works without this.
--
-- Reply  the text of INFO's sections on memory and replication

function run()
  return { redis.call('INFO', 'memory') .. redis.call('INFO', 'replication') }
end
