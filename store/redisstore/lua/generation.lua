-- KEYS: generation. ARGV: a token, in case there is none.
-- Returns the token, and the microseconds since the cache was cleared or -1.
local value = redis.call('GET', KEYS[1])
if not value then
  value = ARGV[1]
  redis.call('SET', KEYS[1], value)
end
local cleared = tonumber(value:sub(9))
if not cleared then
  return {value, -1}
end
local time = redis.call('TIME')
return {value:sub(1, 8), math.max(time[1] * 1e6 + time[2] - cleared, 0)}
