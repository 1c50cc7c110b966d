/* Eckart's C interface. docs/c-interface.md describes the requests and replies.
 * Every function may be called from any thread, but none in a forked child. */
#ifndef ECKART_H
#define ECKART_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Memory that the caller lends to a call. Only a request's "out" is written to. */
typedef struct {
    void *data;
    size_t size; /* in bytes */
} eckart_buffer;

/* Begins a request, which is JSON, and stores the call's handle. The request and
 * the list are copied; the memory that the list names must stay valid until
 * eckart_wait returns 1. */
void eckart_start(char *request, eckart_buffer *buffers, size_t count, uint64_t *call);

/* Returns 1 if the call has ended, or 0 if it has not after so many milliseconds. */
int eckart_wait(uint64_t call, int milliseconds);

/* Asks the call to end soon. Wait for that. */
void eckart_cancel(uint64_t call);

/* Returns the size in bytes of an output of a call that has ended, and copies it
 * to destination if it fits in size. Output 0 is the reply, which is JSON without
 * a final NUL, and outputs 1, 2, ... are the arrays that the reply lists. */
size_t eckart_read(uint64_t call, int output, void *destination, size_t size);

/* Releases the call's outputs, and the model that it made. */
void eckart_free(uint64_t call);

#ifdef __cplusplus
}
#endif

#endif
