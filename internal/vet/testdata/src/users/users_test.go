package users

var _ = (*Users).doGet
