/* Stands for the native library of another release. */
#include <jni.h>

JNIEXPORT jstring JNICALL Java_sysvdev_engine_NativeLibrary_version(JNIEnv *env, jclass unused) {
  (void)unused;
  return (*env)->NewStringUTF(env, "0.0.1");
}
