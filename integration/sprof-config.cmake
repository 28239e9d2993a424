# find_package(sprof REQUIRED), after project(), turns sprof on for the targets that follow it in
# this directory and below. SPROF_PROFILE and SPROF_REMAP are relative to the top source directory.

set(SPROF_PROFILE "" CACHE STRING "Profile to optimize by; empty for a build that can only be recorded")
set(SPROF_REMAP "" CACHE STRING "Renaming rules for the profile")
set(SPROF_EXECUTABLE "${CMAKE_CURRENT_LIST_DIR}/sprof")

function(_sprof_enable)
  get_directory_property(options COMPILE_OPTIONS)
  if(options MATCHES "/sprof\\.so")
    return()
  endif()

  foreach(language C CXX Fortran)
    if(CMAKE_${language}_COMPILER_LOADED AND NOT CMAKE_${language}_COMPILER_ID STREQUAL "GNU")
      message(FATAL_ERROR "sprof is a plugin for GCC, but the ${language} compiler is "
                          "${CMAKE_${language}_COMPILER}; set CMAKE_${language}_COMPILER")
    endif()
  endforeach()

  # A path must never pass through a list, which would split it at a semicolon. As an absolute one,
  # it is also taken for neither an option nor a keyword.
  foreach(file PROFILE REMAP)
    set(${file} "${SPROF_${file}}")
    if(NOT "${${file}}" MATCHES "^(/|$)")
      set(${file} "${CMAKE_SOURCE_DIR}/${${file}}")
    endif()
  endforeach()
  set(results RESULT_VARIABLE status OUTPUT_VARIABLE flags ERROR_VARIABLE problem
    OUTPUT_STRIP_TRAILING_WHITESPACE)
  if(PROFILE AND REMAP)
    execute_process(COMMAND "${SPROF_EXECUTABLE}" flags "${PROFILE}" --remap "${REMAP}" ${results})
  elseif(PROFILE)
    execute_process(COMMAND "${SPROF_EXECUTABLE}" flags "${PROFILE}" ${results})
  elseif(REMAP)
    message(FATAL_ERROR "SPROF_REMAP needs a profile; set SPROF_PROFILE")
  else()
    execute_process(COMMAND "${SPROF_EXECUTABLE}" flags ${results})
  endif()
  if(NOT status EQUAL 0)
    message(FATAL_ERROR "${SPROF_EXECUTABLE} flags failed: ${problem}")
  endif()

  string(REPLACE " " ";" flags "${flags}")
  foreach(flag IN LISTS flags)
    add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX,Fortran>:${flag}>")
  endforeach()
  add_link_options(${flags})
endfunction()

_sprof_enable()
