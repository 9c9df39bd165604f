"""Turns Ascend C into a device build and a host build, with g++."""
