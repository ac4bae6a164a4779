"""The programs that hbip is compared with, each at its best setting."""
