/*
 * The few MPI calls that sysvdev makes, behind types that are the same for every MPI library.
 * library.rs declares them. Each returns 0 or an MPI error code.
 */
#include <mpi.h>
#include <stdint.h>
#include <stdio.h>

/* A request is a pointer in Open MPI and an int in MPICH. */
typedef union {
  MPI_Request request;
  uint64_t word;
} handle;
_Static_assert(sizeof(handle) == sizeof(uint64_t), "an MPI request must fit a word");

/* Libraries send a packet this short in one go, so it is all there once it has been probed. */
enum { TAG = 0, SHORT_BYTES = 2048 };

/* Our own, so that a native library in the same program may use MPI_COMM_WORLD. */
static MPI_Comm world;

#define TRY(call)                         \
  do {                                    \
    int code = (call);                    \
    if (code != MPI_SUCCESS) return code; \
  } while (0)

int sysvdev_shim_version(void) { return 1; }

int sysvdev_init(int *rank, int *size, int *is_serialized) {
  int level;
  TRY(MPI_Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &level));
  *is_serialized = level >= MPI_THREAD_SERIALIZED;
  TRY(MPI_Comm_dup(MPI_COMM_WORLD, &world));
  TRY(MPI_Comm_set_errhandler(world, MPI_ERRORS_RETURN));
  TRY(MPI_Comm_rank(world, rank));
  return MPI_Comm_size(world, size);
}

int sysvdev_finalize(void) {
  TRY(MPI_Comm_free(&world));
  return MPI_Finalize();
}

int sysvdev_allgather(const void *own, void *all, int bytes, handle *started) {
  return MPI_Iallgather(own, bytes, MPI_BYTE, all, bytes, MPI_BYTE, world, &started->request);
}

int sysvdev_send(const void *packet, int bytes, int to, handle *started) {
  return MPI_Isend(packet, bytes, MPI_BYTE, to, TAG, world, &started->request);
}

/* The packet that sysvdev_probe has found and sysvdev_receive will take. */
static MPI_Message found;

/* Sets *from to -1 if no packet has arrived. */
int sysvdev_probe(int *from, int *bytes) {
  int has_arrived;
  MPI_Status status;
  *from = -1;
  TRY(MPI_Improbe(MPI_ANY_SOURCE, TAG, world, &has_arrived, &found, &status));
  if (!has_arrived) return MPI_SUCCESS;
  *from = status.MPI_SOURCE;
  return MPI_Get_count(&status, MPI_BYTE, bytes);
}

int sysvdev_receive(void *packet, int bytes, handle *started) {
  if (bytes > SHORT_BYTES) return MPI_Imrecv(packet, bytes, MPI_BYTE, &found, &started->request);
  /* In MPICH this takes most of a microsecond less than a request does. */
  started->request = MPI_REQUEST_NULL;
  return MPI_Mrecv(packet, bytes, MPI_BYTE, &found, MPI_STATUS_IGNORE);
}

int sysvdev_test(handle *started, int *is_done) {
  *is_done = started->request == MPI_REQUEST_NULL;
  return *is_done ? MPI_SUCCESS : MPI_Test(&started->request, is_done, MPI_STATUS_IGNORE);
}

int sysvdev_explain(int error, char *text, int room) {
  char whole[MPI_MAX_ERROR_STRING];
  int length;
  TRY(MPI_Error_string(error, whole, &length));
  snprintf(text, (size_t)room, "%s", whole);
  return MPI_SUCCESS;
}
