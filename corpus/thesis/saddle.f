! Saddle points, as the thesis prints the loops for the maximum of each column and its row (Redon, 15.3).
!#: finds v2 scan|reduction operator=max directions=[[1,0]]
!#: finds v3 reduction operator=search directions=[[1,0]]
DO i=1,n
  DO j=1,n
    colmax=field(n+1,j)                (v1)
    ...
    IF (field(i,j).GT.colmax) THEN
      field(n+1,j)=field(i,j)          (v2)
      field(n+3,j)=i                   (v3)
    END IF
    ...
  END DO
END DO
