cmake_minimum_required(VERSION 3.24)
project(adsegment_example LANGUAGES CXX)

find_package(adsegment REQUIRED)

add_executable(segment_users segment_users.cpp)
target_link_libraries(segment_users PRIVATE adsegment::adsegment)
