-- KEYS: records. ARGV: for each, the value expected, the next, and its
-- milliseconds; '' stands for no record.
-- Returns for each 1 if it had the value expected, or else the one it has.
local replies = {}
for i = 1, #KEYS do
  local found, next = redis.call('MGET', KEYS[i])[1] or '', ARGV[3 * i - 1]
  if found ~= ARGV[3 * i - 2] then
    replies[i] = found
  elseif next == '' then
    replies[i] = 1
    redis.call('DEL', KEYS[i])
  else
    replies[i] = 1
    redis.call('PSETEX', KEYS[i], ARGV[3 * i], next)
  end
end
return replies
