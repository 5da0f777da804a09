-- KEYS: records. ARGV: for each, the value expected, the next, and its
-- milliseconds; '' stands for no record. One more argument has large records
-- read whole.
-- Returns for each 1 if it had the value expected, or else the one it has, or
-- 0 if that is large, or an error.
--
-- A full Redis refuses a script's writes only until it has made one, and takes
-- any deletion. So each refusal is one key's, and deletions come last.
local keys, args = KEYS, ARGV
local replies, latest, deletions = {}, {}, {}
local last = #args > 3 * #keys and '-1' or '16384'
for i = 1, #keys do
  local key, next = keys[i], args[3 * i - 1]
  -- Most records are new, and then need only this command.
  local created = args[3 * i - 2] == '' and next ~= '' and not latest[key] and redis.pcall('SET', key, next, 'NX', 'PX', args[3 * i])
  created = created and created.ok
  local found = created and '' or latest[key] or redis.call('GETRANGE', key, '0', last)
  if created then
    replies[i], latest[key] = 1, next
  elseif #found > 16384 and last ~= '-1' then
    replies[i] = 0
  elseif found ~= args[3 * i - 2] then
    replies[i] = found
  elseif next ~= '' then
    local reply = redis.pcall('PSETEX', key, args[3 * i], next)
    if reply.err then
      replies[i] = reply
    else
      replies[i], latest[key] = 1, next
    end
  else
    replies[i], latest[key] = 1, ''
    if found ~= '' then
      deletions[#deletions + 1] = key
    end
  end
end
for _, key in ipairs(deletions) do
  if latest[key] == '' then
    redis.call('DEL', key)
  end
end
return replies
