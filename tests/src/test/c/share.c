/* Attaches the segment of a key, checks what Java wrote there, and answers. */
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/shm.h>

struct shared {
  _Atomic int32_t turn;
  int64_t number;
  double real;
  char text[16];
};

int main(int argc, char **argv) {
  int id = argc == 2 ? shmget(atoi(argv[1]), sizeof(struct shared), 0) : -1;
  struct shared *shared = shmat(id, NULL, 0);
  if (shared == (void *)-1) {
    perror("share");
    return 1;
  }
  printf("%d %lld %.2f %s\n", shared->turn, (long long)shared->number, shared->real, shared->text);
  shared->number *= -2;
  shared->real *= 2;
  strcpy(shared->text, "from C");
  shared->turn = 2;
  return shmdt(shared);
}
