package model

// Kinds lets the common checks find a kind that they do not cover.
var Kinds = kinds
