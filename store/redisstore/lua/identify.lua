-- KEYS: the stream of evictions. ARGV: a name, in case it has none.
-- Returns the stream's name. That is kept as a consumer group, which nobody
-- reads from, so that it is lost exactly when the stream is.
local group = redis.pcall('XINFO', 'GROUPS', KEYS[1])[1]
if group then
  return group[2]
end
redis.call('XGROUP', 'CREATE', KEYS[1], ARGV[1], '$', 'MKSTREAM')
return ARGV[1]
