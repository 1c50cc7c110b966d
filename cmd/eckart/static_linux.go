//go:build !netgo && !race && !msan && !asan && !android

package main

// Our libraries for flags and for Parquet import net. Wherever there is a C
// compiler, Go then links the C library for net's resolver, and the command would
// not run on an older Linux, such as a Spark executor may have. Source code cannot
// turn that off, but it can have the library linked statically. With
// CGO_ENABLED=0, as in a release, neither this file nor any C is built.

/*
#cgo LDFLAGS: -static -Wl,--wrap=getaddrinfo
#include <netdb.h>

#if defined __has_include
#if __has_include("/usr/lib64/libc.so") && !__has_include("/usr/lib64/libc.a")
#error "This system has no static C library. Eckart needs none: build it with CGO_ENABLED=0."
#endif
#endif

// The command looks up no host, and glibc's getaddrinfo would load shared libraries.
int __wrap_getaddrinfo(const char *host, const char *service, const struct addrinfo *hints, struct addrinfo **found) {
	return EAI_FAIL;
}
*/
import "C"
