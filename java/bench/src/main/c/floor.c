/* What the machine allows. For each argument pingpong/BYTES it prints that and the microseconds
 * for one cache line to reach another core, plus those of one memcpy of that many bytes. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { TRIPS = 1000000, LINES = 64, COPIED_BYTES = 1 << 29 };

/* A ring of lines each way, since the time depends on a line's address. */
static struct { _Alignas(128) atomic_long stamp; } rings[2][LINES];

static double micros(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1e6 + now.tv_nsec / 1e3;
}

static void *play(void *serves) {
  for (long trip = 1; trip <= TRIPS; trip++) {
    atomic_long *ping = &rings[0][trip % LINES].stamp, *pong = &rings[1][trip % LINES].stamp;
    if (serves) atomic_store_explicit(ping, trip, memory_order_release);
    while (atomic_load_explicit(serves ? pong : ping, memory_order_acquire) != trip) continue;
    if (!serves) atomic_store_explicit(pong, trip, memory_order_release);
  }
  return NULL;
}

static double copy_time(size_t bytes) {
  void *(*volatile copy)(void *, const void *, size_t) = memcpy;
  char *from = memset(malloc(bytes), 1, bytes), *to = copy(malloc(bytes), from, bytes);
  size_t copies = COPIED_BYTES / (bytes + 256);
  double start = micros();
  for (size_t i = 0; i < copies; i++) copy(to, from, bytes);
  double each = (micros() - start) / copies;
  free(from);
  free(to);
  return each;
}

int main(int argc, char **argv) {
  pthread_t partner;
  pthread_create(&partner, NULL, play, NULL);
  double start = micros();
  play(&partner);
  double line = (micros() - start) / TRIPS / 2;
  pthread_join(partner, NULL);
  for (int arg = 1; arg < argc; arg++) {
    printf("%s %.4f\n", argv[arg], line + copy_time(atol(argv[arg] + strlen("pingpong/"))));
  }
  return 0;
}
