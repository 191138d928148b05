// Package quota holds the rules of ResourceQuotas and LimitRanges: what an object uses, and what it may.
package quota
