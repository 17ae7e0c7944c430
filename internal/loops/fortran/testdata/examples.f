C     Each test subroutine is compared with gfortran, bit for bit.
      SUBROUTINE TEST CARDS(N, X, Y)                                    CARD0010
      IMPLICIT REAL*8 (A-H, O-Z), INTEGER*2 (K)                         CARD0020
      PARAMETER (HALF = 0.5, K3 = 3.7)                                  CARD0030
      DIMENSION X(1), Y(0:23), C(3)
      DATA ONE, TWO /1.0D0, 2.0D0/
      DATA C /0.1, -2, 3.D0/
      SQUARE(U) = U*U + ONE
*     Blanks mean nothing, and only a comma makes a loop.
      DO 10 I = 1.5
      D O 1 0 I = 1, N
      DO 10 J = 1, K3
   10 Y(I) = Y(I - 1)*HALF + SQ UARE(X(J)) ! a comment
C     a comment among continuations
     1     + DO10I
     !     * TWO * C(J)
     0Y(0) = 1.E1
      IF (1.EQ.N.OR.1..GT.Y(1)) Y(0) = 2
      END

      SUBROUTINE TESTJUMPS(N, X, M, L)
      REAL X(24)
      INTEGER M(24)
      IF (N .LT. 1) THEN
         PRINT *, 'NO DATA'
         STOP
      END IF
	DO 30, I = N, 1, -1
	IF (X(I)) 10, 30,
	1 20
10	M(I) = -1
	GO TO 30
20	IF (X(I) .GT. 4.) GOTO 40
      IF (M(I) .LT. 0) THEN
         IF (M(I) .LT. -4) GOTO 25
         M(I) = 1
   25 END IF
      M(I) = M(I) + 2
   30 CONTINUE
      L = 0
      GO TO 50
   40 L = I
   50 END
