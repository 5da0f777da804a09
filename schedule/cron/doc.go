// Package cron parses cron expressions and computes when they fire.
//
// The grammar is that of Spring's CronExpression: second, minute, hour, day of
// month, month and weekday, with ?, L, W, #, names and macros such as @daily.
// A day must match both day fields. Five fields start with the minute, and are
// refused where Unix and Spring would read them differently.
package cron
