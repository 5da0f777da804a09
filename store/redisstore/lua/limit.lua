-- KEYS: windows, which may repeat. ARGV: for each, packed: the calls to admit, the
-- limit, the window's length in microseconds, and the cost of one call.
-- Returns for each how much was free, the microseconds until the oldest call that
-- counts expires, and those until one that is refused would fit.
--
-- A window is its total, then groups, oldest first: when they expire, and how
-- many calls. The calls of one sixteenth of the window form one group.
local time = redis.call('TIME')
local now = time[1] * 1e6 + time[2]
local windows = redis.call('MGET', unpack(KEYS))
local pack, read, floor = struct.pack, struct.unpack, math.floor
local replies, lifetimes, latest = {}, {}, {}

for i = 1, #KEYS do
  local wanted, limit, per, cost = read('>I4I4I8I4', ARGV[i])
  local window = latest[KEYS[i]] or windows[i] or '\0\0\0\0'
  local total, first, size = read('>I4', window), 5, #window
  local oldest
  while first < size do
    local expires, calls = read('>dI4', window, first)
    if expires > now then
      oldest = expires
      break
    end
    total, first = total - calls, first + 12
  end

  local free = limit - total
  local admitted = free < cost * wanted and floor(free / cost) or wanted
  if admitted > 0 then
    local taken = admitted * cost
    local expires, calls, last = now + per, taken, size
    if oldest then
      local newest, before = read('>dI4', window, size - 11)
      if expires - expires % floor(per / 16) <= newest then
        calls, last = before + taken, size - 12
        if newest > expires then -- the clock has gone back
          expires = newest
        end
      end
    end
    if first > last then
      oldest = expires
      window = pack('>I4dI4', total + taken, expires, calls)
    else
      window = pack('>I4c0dI4', total + taken, window:sub(first, last), expires, calls)
    end
    -- Formatting a number costs as much as the command.
    local lifetime = lifetimes[per] or string.format('%.0f', per / 1000 + 2)
    lifetimes[per] = lifetime
    redis.call('PSETEX', KEYS[i], lifetime, window)
    latest[KEYS[i]], total, first = window, total + taken, 5
  end
  local fits = now
  while admitted < wanted and total > limit - cost do
    local expires, calls = read('>dI4', window, first)
    fits, total, first = expires, total - calls, first + 12
  end
  replies[3 * i - 2], replies[3 * i - 1], replies[3 * i] = free, oldest - now, fits - now
end
return replies
