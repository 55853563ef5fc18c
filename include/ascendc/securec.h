// The bounded memory and string functions that CANN's host code takes from libc_sec.
#pragma once

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#ifndef EOK
#define EOK 0
#endif
#define SECUREC_MEM_MAX_LEN 0x7fffffffUL

typedef int errno_t;

static inline errno_t memmove_s(void* dest, size_t destMax, const void* src, size_t count) {
  if (destMax == 0 || destMax > SECUREC_MEM_MAX_LEN || count > destMax) return ERANGE;
  if (!dest || !src) return EINVAL;
  memmove(dest, src, count);
  return EOK;
}

static inline errno_t memcpy_s(void* dest, size_t destMax, const void* src, size_t count) {
  return memmove_s(dest, destMax, src, count);
}

static inline errno_t memset_s(void* dest, size_t destMax, int c, size_t count) {
  if (destMax == 0 || destMax > SECUREC_MEM_MAX_LEN) return ERANGE;
  if (!dest) return EINVAL;
  memset(dest, c, count < destMax ? count : destMax);
  return count > destMax ? ERANGE : EOK;
}

static inline errno_t strncpy_s(char* dest, size_t destMax, const char* src, size_t count) {
  if (!dest || !src) return EINVAL;
  const size_t length = strnlen(src, count);
  if (length >= destMax) return ERANGE;
  memmove(dest, src, length);
  dest[length] = '\0';
  return EOK;
}

static inline errno_t strcpy_s(char* dest, size_t destMax, const char* src) {
  return strncpy_s(dest, destMax, src, destMax);
}

static inline errno_t strncat_s(char* dest, size_t destMax, const char* src, size_t count) {
  if (!dest) return EINVAL;
  const size_t length = strnlen(dest, destMax);
  return strncpy_s(dest + length, destMax - length, src, count);
}

static inline errno_t strcat_s(char* dest, size_t destMax, const char* src) {
  return strncat_s(dest, destMax, src, destMax);
}

// These give -1 if the text does not fit.
static inline int vsnprintf_s(char* dest, size_t destMax, size_t count, const char* format, va_list arguments) {
  const size_t room = count < destMax ? count + 1 : destMax;
  const int length = vsnprintf(dest, room, format, arguments);
  return length >= 0 && (size_t)length < room ? length : -1;
}

static inline int snprintf_s(char* dest, size_t destMax, size_t count, const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const int length = vsnprintf_s(dest, destMax, count, format, arguments);
  va_end(arguments);
  return length;
}

#define sprintf_s(dest, destMax, ...) snprintf_s(dest, destMax, destMax, __VA_ARGS__)
