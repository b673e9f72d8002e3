@echo off
rem sysvrun, under the name that scripts for MPJ Express use on Windows.
setlocal
set "java=java"
if defined JAVA_HOME set "java=%JAVA_HOME:"=%\bin\java"
"%java%" -jar "%~dp0..\lib\starter.jar" %*
exit /b %ERRORLEVEL%
