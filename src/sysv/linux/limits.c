/* The two shmctl commands whose structures the crate libc lacks. Each returns what shmctl does. */
#define _GNU_SOURCE
#include <stdint.h>
#include <sys/shm.h>

int sysvdev_ipc_info(uint64_t *shmmax, uint64_t *shmmni, uint64_t *shmall) {
  struct shminfo info = {0};
  int result = shmctl(0, IPC_INFO, (struct shmid_ds *)&info);
  *shmmax = info.shmmax;
  *shmmni = info.shmmni;
  *shmall = info.shmall;
  return result;
}

int sysvdev_shm_info(uint64_t *shm_tot) {
  struct shm_info info = {0};
  int result = shmctl(0, SHM_INFO, (struct shmid_ds *)&info);
  *shm_tot = info.shm_tot;
  return result;
}
